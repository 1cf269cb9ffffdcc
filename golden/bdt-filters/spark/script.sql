-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id_c`,
  `Donor__c` as `Donor_c`,
  `Amount__c` as `Amount_c`,
  `Status__c` as `Status_c`,
  `Day__c` as `Day_c`,
  `Tags__c` as `Tags_c`
from `Gift__dll`;

create or replace temporary view `Criteria` as
select *
from `Gifts`
where `Status_c` not in ('Refunded', 'Pledged') and ((char_length(`Status_c`) >= 2 and substr(`Status_c`, 1, 1) = 'P' and substr(`Status_c`, -1, 1) = 'd') or (`Amount_c` >= 7 and `Amount_c` <= 20));

create or replace temporary view `Dates` as
select *
from `Gifts`
where `Day_c` >= to_date('2024-01-01') and `Day_c` < add_months(date_add(current_date(), 1 - day(current_date())), 0);

create or replace temporary view `Fits` as
select *
from `Gifts`
where `Amount_c` > 7 and `Status_c` in ('Paid', 'paid');

create or replace temporary view `Needs_Flag` as
select *
from `Gifts`
where `Amount_c` * 2 > char_length(`Status_c`) * 5;

create or replace temporary view `Criteria__dll` as
select `Id_c` as `Id__c`
from `Criteria`;

create or replace temporary view `Dates__dll` as
select `Id_c` as `Id__c`
from `Dates`;

create or replace temporary view `Fits__dll` as
select `Id_c` as `Id__c`
from `Fits`;

create or replace temporary view `Needs_Flag__dll` as
select `Id_c` as `Id__c`
from `Needs_Flag`;
