-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Donors` as
select
  `Id__c` as `Donor_Id`,
  `Name__c` as `Name`,
  `Parent__c` as `Parent`,
  `Score__c` as `Score`
from `Donor__dll`;

create or replace temporary view `Dynamic` as
select *
from `Donors`
where `Score` > 2;

create or replace temporary view `Bonuses` as
select
  *,
  cast(`Score` + `Score` * 2 as decimal(24, 2)) as `Total`
from `Dynamic`;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id`,
  `Donor__c` as `Donor`,
  `Amount__c` as `Amount`,
  `Status__c` as `Status`,
  `Day__c` as `Day`
from `Gift__dll`;

create or replace temporary view `Chosen` as
select *
from `Gifts`
where (`Status` = 'Paid' and `Day` >= date_add(current_date(), -1)) or (`Status` in ('Paid', 'Refunded') and `Amount` not in (20, 100.5));

create or replace temporary view `Margins` as
select
  *,
  cast(`Amount` - 2.5 as decimal(24, 2)) as `Margin`,
  `Day` < to_timestamp('2025-06-17 12:00:00') as `Is_Early`
from `Chosen`;

create or replace temporary view `Write_Result_Values` as
select
  *,
  'Paid' as `Status_2`
from `Margins`;

create or replace temporary view `Donors__dll` as
select
  `Donor_Id` as `Donor_Id__c`,
  `Total` as `Total__c`
from `Bonuses`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Margin` as `Margin__c`,
  `Is_Early` as `Is_Early__c`,
  `Status_2` as `Status__c`
from `Write_Result_Values`;
