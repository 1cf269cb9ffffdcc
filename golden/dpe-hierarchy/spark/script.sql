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

create or replace temporary view `Above` as
select string(r.`Donor_Id`) as id, min(string(r.`Parent`)) as parent
from `Donors` r
group by 1;

create or replace temporary view `Above_2` as
select *
from (select
  r.*,
  array_distinct(array_compact(array(string(r.`Donor_Id`), string(r.`Parent`), p1.parent, p2.parent, p3.parent, p4.parent, p5.parent, p6.parent, p7.parent, p8.parent, p9.parent, p10.parent, p11.parent, p12.parent, p13.parent, p14.parent, p15.parent, p16.parent, p17.parent, p18.parent, p19.parent))) as `_lineage`
from `Donors` r
left join `Above` p1 on p1.id = string(r.`Parent`)
left join `Above` p2 on p2.id = p1.parent
left join `Above` p3 on p3.id = p2.parent
left join `Above` p4 on p4.id = p3.parent
left join `Above` p5 on p5.id = p4.parent
left join `Above` p6 on p6.id = p5.parent
left join `Above` p7 on p7.id = p6.parent
left join `Above` p8 on p8.id = p7.parent
left join `Above` p9 on p9.id = p8.parent
left join `Above` p10 on p10.id = p9.parent
left join `Above` p11 on p11.id = p10.parent
left join `Above` p12 on p12.id = p11.parent
left join `Above` p13 on p13.id = p12.parent
left join `Above` p14 on p14.id = p13.parent
left join `Above` p15 on p15.id = p14.parent
left join `Above` p16 on p16.id = p15.parent
left join `Above` p17 on p17.id = p16.parent
left join `Above` p18 on p18.id = p17.parent
left join `Above` p19 on p19.id = p18.parent)
where assert_true(size(`_lineage`) <= 20, 'a hierarchy is more than 20 levels deep') is null;

create or replace temporary view `Above_3` as
select
  r.`Donor_Id`,
  r.`Name`,
  r.`Parent`,
  r.`Score`,
  case when string(r.`Donor_Id`) is not null and size(slice(r.`_lineage`, 2, size(r.`_lineage`))) > 0 then concat('\\', array_join(slice(r.`_lineage`, 2, size(r.`_lineage`)), '\\')) end as `Ancestors`
from `Above_2` r;

create or replace temporary view `Tree` as
select string(r.`Donor_Id`) as id, min(string(r.`Parent`)) as parent
from `Donors` r
group by 1;

create or replace temporary view `Tree_2` as
select *
from (select
  r.*,
  array_distinct(array_compact(array(string(r.`Donor_Id`), string(r.`Parent`), p1.parent, p2.parent, p3.parent, p4.parent, p5.parent, p6.parent, p7.parent, p8.parent, p9.parent, p10.parent, p11.parent, p12.parent, p13.parent, p14.parent, p15.parent, p16.parent, p17.parent, p18.parent, p19.parent))) as `_lineage`
from `Donors` r
left join `Tree` p1 on p1.id = string(r.`Parent`)
left join `Tree` p2 on p2.id = p1.parent
left join `Tree` p3 on p3.id = p2.parent
left join `Tree` p4 on p4.id = p3.parent
left join `Tree` p5 on p5.id = p4.parent
left join `Tree` p6 on p6.id = p5.parent
left join `Tree` p7 on p7.id = p6.parent
left join `Tree` p8 on p8.id = p7.parent
left join `Tree` p9 on p9.id = p8.parent
left join `Tree` p10 on p10.id = p9.parent
left join `Tree` p11 on p11.id = p10.parent
left join `Tree` p12 on p12.id = p11.parent
left join `Tree` p13 on p13.id = p12.parent
left join `Tree` p14 on p14.id = p13.parent
left join `Tree` p15 on p15.id = p14.parent
left join `Tree` p16 on p16.id = p15.parent
left join `Tree` p17 on p17.id = p16.parent
left join `Tree` p18 on p18.id = p17.parent
left join `Tree` p19 on p19.id = p18.parent)
where assert_true(size(`_lineage`) <= 20, 'a hierarchy is more than 20 levels deep') is null;

create or replace temporary view `Tree_3` as
select
  `_ancestor`,
  sum(`Score`) as total0,
  count(`Score`) as total1
from `Tree_2` r lateral view explode(`_lineage`) as `_ancestor`
where string(r.`Donor_Id`) is not null
group by `_ancestor`;

create or replace temporary view `Tree_4` as
select
  r.`Donor_Id`,
  r.`Name`,
  r.`Parent`,
  r.`Score`,
  case when string(r.`Donor_Id`) is not null and size(r.`_lineage`) > 0 then concat('\\', array_join(r.`_lineage`, '\\')) end as `Path`,
  t.total0 as `Sum_Below`,
  t.total1 as `Count_Below`
from `Tree_2` r
left join `Tree_3` t on t.`_ancestor` = string(r.`Donor_Id`);

create or replace temporary view `Ancestors__dll` as
select
  `Donor_Id` as `Donor_Id__c`,
  `Ancestors` as `Ancestors__c`
from `Above_3`;

create or replace temporary view `Result__dll` as
select
  `Donor_Id` as `Donor_Id__c`,
  `Path` as `Path__c`,
  `Sum_Below` as `Sum_Below__c`,
  `Count_Below` as `Count_Below__c`
from `Tree_4`;
